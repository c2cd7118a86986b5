"""Pick and place, and the two skills that use an object on the way: pouring and cutting."""
