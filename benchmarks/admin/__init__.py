"""Django's admin over a small catalogue: eight procedures, judged in its database."""
