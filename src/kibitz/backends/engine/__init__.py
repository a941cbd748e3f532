"""Games whose rules run in Godot, .NET or Node.js."""
