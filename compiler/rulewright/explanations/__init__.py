"""What each diagnostic's code means. The words and examples are in `codes.toml`."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

from attrs import Factory, frozen


@frozen(kw_only=True)
class Explanation:
    """`command` gives the code in a folder that holds `files`, until the `mended` ones replace them."""

    code: str
    summary: str
    text: str
    severity: str = "error"
    command: str = "rulewright check"
    files: Mapping[str, str] = Factory(dict)
    mended: Mapping[str, str] = Factory(dict)
    mended_command: str | None = None


def explanations() -> dict[str, Explanation]:
    entries = tomllib.loads(files(__name__).joinpath("codes.toml").read_text(encoding="utf-8"))
    return {code: Explanation(code=code, **entry) for code, entry in sorted(entries.items())}
