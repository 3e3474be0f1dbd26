"""The parts of a picture. Only the layout and what it imports work without matplotlib."""
