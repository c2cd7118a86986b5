"""Questions: from English to one measurement, and from the measurement to an answer."""
