# Table 11. Its row for addition is pointso-base.
extends: pointso-base
network: {fusion: concat}
