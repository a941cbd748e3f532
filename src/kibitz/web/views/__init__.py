"""From stored runs to the panels of their pages."""
