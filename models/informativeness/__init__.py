"""Tell informative texts from clickbait, or learn any other labels."""
