"""Six procedures in Mousepad and Galculator, on a desktop without a screen."""
