"""From scores and parses to tables, pages and pictures."""
