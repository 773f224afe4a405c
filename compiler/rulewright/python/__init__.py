"""Typed book -> Python. `package` writes modules; `program` answers questions by running the same code."""
