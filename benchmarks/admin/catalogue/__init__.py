"""The Django app: four models, registered with the stock admin."""
