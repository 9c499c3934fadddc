"""What is drawn, and the browser page that draws it."""
