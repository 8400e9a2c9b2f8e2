"""What the formats of interface actions share: markup and selectors become pages."""
