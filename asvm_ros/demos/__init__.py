"""Takes: reading bags and CSV, cleaning, writing."""
