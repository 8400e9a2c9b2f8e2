"""From a folder, an archive or a packed file to records of JSON."""
