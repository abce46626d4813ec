"""A written report as a whole: a second opinion, and where its sources agree and disagree."""
