# Table IV: N_h = 8.
base: ablation-1500
model: {heads: 8}
