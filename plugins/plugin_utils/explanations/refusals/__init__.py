"""The codes of refusals and errors, one family a file."""
