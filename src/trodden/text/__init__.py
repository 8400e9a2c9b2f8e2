"""Plain text: its words, the values that it spells, and strings in SQL, a shell or a URL."""
