# Table IV: N_h = 12.
base: ablation-1500
model: {heads: 12}
