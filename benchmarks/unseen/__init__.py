"""Tasks and an app that induction was not developed on."""
