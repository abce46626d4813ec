"""What speaks for a whole report: summary, conclusion, answers, relations and exports."""
