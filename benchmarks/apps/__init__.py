"""Real web apps, learned as a new user would: four recordings of a job in four wordings, and no live environment."""
