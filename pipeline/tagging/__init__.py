"""Gene mentions in raw text, and their NCBI Gene ids."""
