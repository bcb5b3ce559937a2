# Table IV: N_h = 4.
base: ablation-1500
model: {heads: 4}
