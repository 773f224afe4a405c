"""The language server: what an editor asks about the rules, answered from the text as it is being typed."""
