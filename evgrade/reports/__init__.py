"""Tables, exports, plots and the HTML report."""
