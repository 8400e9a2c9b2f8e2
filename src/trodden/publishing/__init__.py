"""What the next memory holds: lasting names, what is new in it, and what people decided."""
