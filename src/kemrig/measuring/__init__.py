"""Times variants, and measures their memory and where their time goes."""
