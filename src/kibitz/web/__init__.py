"""The dashboard and the HTML report."""
