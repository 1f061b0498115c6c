"""The causes that checks give, one family a file."""
