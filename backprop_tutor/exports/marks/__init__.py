"""A marked class's gradebook, feedback pages and JSON."""
