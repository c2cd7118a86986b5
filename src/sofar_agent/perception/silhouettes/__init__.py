"""Objects from colour alone: their silhouettes against the table, and the solids that those leave."""
