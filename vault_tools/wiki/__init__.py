"""What enters the wiki: drafts, promotion, provenance and the lint."""
