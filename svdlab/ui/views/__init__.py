"""What each page shows, a module a view. The scripts in pages/ choose among them."""
