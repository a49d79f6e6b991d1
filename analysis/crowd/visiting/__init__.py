"""What a crowd worker does. These calls take their cookie, and no token."""
