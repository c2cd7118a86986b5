extends: pointso-small
network: {size: base}
