"""The lessons: finding them, building their notebooks, proving their exercises, and tracking progress."""
