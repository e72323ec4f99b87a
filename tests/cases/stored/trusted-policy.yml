rules: {network: off}
