// Starts `rulewright lsp` for .rule files. Everything else is the server's work.
const fs = require("fs");
const path = require("path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function program() {
  const chosen = vscode.workspace.getConfiguration("rulewright").get("path");
  const inVenv = process.platform === "win32" ? ".venv/Scripts/rulewright.exe" : ".venv/bin/rulewright";
  const own = (vscode.workspace.workspaceFolders ?? []).map((folder) => path.join(folder.uri.fsPath, inVenv));
  return chosen || own.find((file) => fs.existsSync(file)) || "rulewright";
}

exports.activate = async (context) => {
  const files = vscode.workspace.createFileSystemWatcher("**/*.{rule,RULE,csv,tsv,xlsx}");
  context.subscriptions.push(files);
  const command = program();
  client = new LanguageClient(
    "rulewright",
    "Rulewright",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "rule" })),
      synchronize: { fileEvents: files },
    },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage(`Could not start "${command}". Install Rulewright, or set rulewright.path.`);
  }
};

exports.deactivate = () => client?.stop();
