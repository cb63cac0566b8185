"""What generated tests carry with them. Nothing here may import qagpt."""
