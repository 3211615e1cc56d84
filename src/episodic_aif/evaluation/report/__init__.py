"""From scores, episodes and learning curves to tables, figures and pages."""
