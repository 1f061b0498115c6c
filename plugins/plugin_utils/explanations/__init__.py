"""What each cause and refusal code means, and what to do. For the report and the manual; never sent to a node."""
