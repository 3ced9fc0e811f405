"""Results as text, charts and figures."""
