"""What a formula says, under the model of its section."""
