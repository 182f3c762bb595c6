"""Looking after real robots: finding, flashing, checking and stopping them."""
