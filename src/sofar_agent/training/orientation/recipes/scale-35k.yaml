# Table 10. Its last row is pointso-base.
extends: pointso-base
max_objects: 35000
