"""A support desk with a SQL tool, a shell tool and typed tools, asked in many words."""
