"""The public function behind each verb."""
