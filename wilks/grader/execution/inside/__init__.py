"""What runs in the student's process. It holds no answers and imports nothing from the rest of Wilks."""
