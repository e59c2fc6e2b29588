# Measured by gputune 0.1.0 with driver 580.178.04, CUDA 13.0 and NVRTC 13.0.88.
device cuda arch=90 units=132 NVIDIA H200
matmul m=4096 n=4096 k=4096 dtype=f16
 181640 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 3601088 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 319675 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 183529 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 192032 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 199130 hopper block_m=192 block_n=192 cluster=2 slots=1 resident=1 share_tail=0 band=8 split_k=1
 421728 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 589376 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
matmul m=4096 n=4096 k=4096
 2621120 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 2647331 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 2758752 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 3225984 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 2836576 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=1
 3054432 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=1
 4718208 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
matmul m=4096 n=4096 k=4096 dtype=bf16
 173888 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 312325 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 3621280 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 175627 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 184296 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 191223 hopper block_m=192 block_n=192 cluster=2 slots=1 resident=1 share_tail=0 band=8 split_k=1
 588192 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 417792 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
matmul m=4096 n=4096 k=4096 math=tf32
 366800 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 2624544 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 761184 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 371979 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 405862 hopper block_m=128 block_n=128 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 404506 hopper block_m=192 block_n=192 cluster=2 slots=1 resident=1 share_tail=0 band=8 split_k=1
 908352 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 2599008 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
matmul m=4096 n=4096 k=4096 dtype=f64
 2355360 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2378914 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2378914 mma block_m=128 block_n=128 warp_m=64 warp_n=32 stages=4 split_k=1
 2378914 hopper block_m=192 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=16 split_k=1
 2378914 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 2378914 hopper block_m=128 block_n=96 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2378914 hopper block_m=128 block_n=160 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2406688 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
matmul m=1024 n=1024 k=1024 dtype=f16
 6044 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 12951 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 6334 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 52384 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=2
 11038 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 6553 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 61475 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
matmul m=1024 n=1024 k=1024
 51309 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=4
 51822 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 51822 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 54001 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 57648 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=3
 79209 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 83843 tiled block_m=256 block_n=128 block_k=16 tile_m=8 tile_n=16 lanes_n=8 order=3 split_k=16
matmul m=1024 n=1024 k=1024 dtype=bf16
 6019 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13014 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 6295 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 6528 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 10970 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 68320 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 62112 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
 62961 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
matmul m=1024 n=1024 k=1024 math=tf32
 14423 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 51404 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 33433 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=2
 14853 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 15035 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 39621 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 51114 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=4
 17333 hopper block_m=128 block_n=128 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
matmul m=1024 n=1024 k=1024 dtype=f64
 39130 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 39521 hopper block_m=128 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 43157 mma block_m=128 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 46819 mma block_m=32 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 42418 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 40619 hopper block_m=128 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=1
 46427 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=1 band=4 split_k=1
 43186 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=2 share_tail=0 band=8 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 dtype=f16
 25180 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 427424 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 40870 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 26768 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 26085 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 55102 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 46631 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 357664 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1
 343387 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 376069 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 364117 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 462464 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 406694 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 462234 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=2
 665120 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 dtype=bf16
 24102 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 430701 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 41164 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 25793 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 25010 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 55163 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 46031 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 370720 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=f16
 24905 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 373632 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 53180 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 26821 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 25913 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 73663 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 95931 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 367680 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1
 339035 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 342425 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 368427 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 396883 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 367120 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 566928 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 398509 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=2
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=bf16
 24151 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 52897 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 489632 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 25801 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 25164 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 73672 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 95697 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 374592 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 math=tf32
 47719 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 92039 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 50195 hopper block_m=192 block_n=192 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 48606 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 49110 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 117444 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 138539 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 48196 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 dtype=f64
 289297 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 297376 mma block_m=128 block_n=128 warp_m=64 warp_n=32 stages=4 split_k=1
 307113 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 299333 mma block_m=64 block_n=128 warp_m=64 warp_n=32 stages=4 split_k=1
 292190 hopper block_m=128 block_n=128 cluster=2 slots=1 resident=1 share_tail=0 band=8 split_k=1
 298917 hopper block_m=192 block_n=64 cluster=1 slots=1 resident=1 share_tail=1 band=16 split_k=1
 308210 hopper block_m=128 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 292190 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
conv2d height=4096 width=4096 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 33461 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 33846 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 33995 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=256
 33944 registers group_rows=2 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=128
 34805 registers group_rows=4 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=64
 34561 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=3 registers=96
 34423 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=64
 41656 tiled group_rows=4 group_columns=8 tile_rows=2 tile_vectors=1 band=3 registers=64
conv2d height=4096 width=4096 filter_height=5 filter_width=5 pad_top=2 pad_left=2 pad_bottom=2 pad_right=2
 35907 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=5 registers=168
 42408 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=96
 36605 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 37495 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=5 registers=96
 37356 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=96
 43746 tiled group_rows=4 group_columns=32 tile_rows=16 tile_vectors=1 band=5 registers=168
 45165 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=2 band=5 registers=168
 41911 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=2 band=5 registers=96
conv2d height=4096 width=4096 filter_height=7 filter_width=7 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3
 46654 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=4 registers=96
 49227 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=4 registers=96
 58662 registers group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=7 registers=128
 51008 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=7 registers=128
 59859 registers group_rows=8 group_columns=32 tile_rows=8 tile_vectors=1 band=7 registers=128
 65656 tiled group_rows=4 group_columns=8 tile_rows=2 tile_vectors=1 band=2 registers=64
 47121 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=6 registers=96
 76121 registers group_rows=1 group_columns=256 tile_rows=8 tile_vectors=2 band=7 registers=256
haar height=4096 width=4096 levels=4
 34672 fused items=256 item_samples=16 tile_levels=5 register_levels=2 staged=0
 60886 per-level group_height=4 group_width=64
 37023 fused items=32 item_samples=16 tile_levels=4 register_levels=2 staged=1
 35019 fused items=256 item_samples=32 tile_levels=5 register_levels=2 staged=0
 35019 fused items=128 item_samples=32 tile_levels=5 register_levels=2 staged=0
 35019 fused items=128 item_samples=16 tile_levels=4 register_levels=2 staged=1
 35388 fused items=64 item_samples=16 tile_levels=4 register_levels=2 staged=1
 35324 fused items=512 item_samples=32 tile_levels=6 register_levels=2 staged=0
haar height=4096 width=4096 levels=4 inverse=1
 33471 fused items=128 item_samples=16 tile_levels=3 register_levels=2 staged=0
 42541 fused items=32 item_samples=8 tile_levels=4 register_levels=1 staged=1
 33806 fused items=128 item_samples=16 tile_levels=4 register_levels=2 staged=0
 34521 fused items=256 item_samples=32 tile_levels=5 register_levels=2 staged=0
 33806 fused items=256 item_samples=16 tile_levels=4 register_levels=2 staged=0
 34038 fused items=32 item_samples=16 tile_levels=3 register_levels=2 staged=0
 37915 fused items=512 item_samples=32 tile_levels=7 register_levels=2 staged=1
 33806 fused items=64 item_samples=16 tile_levels=3 register_levels=2 staged=0
matmul m=16 n=4096 k=4096 dtype=f16
 12839 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 14843 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 48991 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=8
 13379 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 28220 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 13685 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 12967 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
 14494 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
matmul m=16 n=4096 k=4096
 40088 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
 42334 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 46137 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 55511 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=4
matmul m=4096 n=16 k=4096 dtype=f16
 13812 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=2
 16182 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 17941 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 50578 tiled block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=8
 43215 direct tile_m=4 tile_n=8 items=256 sharers=32 ahead=2 split_k=2
 26203 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 15345 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 54410 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
matmul m=4096 n=16 k=4096
 44311 tiled block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=8
 50610 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 81673 direct tile_m=4 tile_n=8 items=256 sharers=32 ahead=2 split_k=2
 98382 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 100317 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=3
matmul m=256 n=256 k=16384 dtype=f16
 9307 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=16
 53330 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=32
 9716 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=8
 22490 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=16
 62940 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=32
 73681 tiled block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=32
 10503 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=16
matmul m=256 n=256 k=16384
 52815 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=32
 53563 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=32
 54010 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 62525 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=32
 67313 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=128
 63841 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=128
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=64 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 16141 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 21504 mma block_m=128 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 178784 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 16302 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 16766 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 22157 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 148960 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 196896 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=64 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 124683 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 219834 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 531392 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=64
 128392 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 143909 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 180603 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 208278 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
conv2d height=16 width=16 batch=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 11743 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 12509 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 20270 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=2
 145792 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 13452 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 19723 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 157952 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
conv2d height=16 width=16 batch=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 114471 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=2
 136653 implicit block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=2
 276110 registers group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=128
 119943 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
 115616 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 165132 implicit block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=3
 174571 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 115616 implicit block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
conv2d height=16 width=16 filter_height=1 filter_width=1 batch=16 in_channels=1024 out_channels=1024 layout=nhwc dtype=f16
 14402 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 22182 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 209056 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 15504 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 14824 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 25396 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 29769 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 185024 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
conv2d height=16 width=16 filter_height=1 filter_width=1 batch=16 in_channels=1024 out_channels=1024
 173760 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 836544 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=1 registers=64
 13017312 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=1 registers=64
 179565 implicit block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 191313 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 218131 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 282656 implicit block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=1
conv2d height=16 width=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 5764 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=4
 11580 mma block_m=32 block_n=32 warp_m=16 warp_n=16 stages=3 split_k=1
 17360 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 5822 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=6
 6543 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=12
 16732 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=16
conv2d height=16 width=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 14909 implicit block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=16
 136731 registers group_rows=4 group_columns=64 tile_rows=2 tile_vectors=1 band=3 registers=64
 175331 tiled group_rows=4 group_columns=32 tile_rows=2 tile_vectors=1 band=3 registers=64
 15515 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=16
 16463 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 16324 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=8
conv2d height=64 width=64 batch=16 in_channels=128 out_channels=128 groups=128 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 17630 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 23910 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=64
 17806 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 23696 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=64
 18317 tiled group_rows=8 group_columns=16 tile_rows=8 tile_vectors=1 band=3 registers=256
 17861 registers group_rows=1 group_columns=128 tile_rows=8 tile_vectors=1 band=3 registers=96
 21797 tiled group_rows=4 group_columns=8 tile_rows=2 tile_vectors=1 band=3 registers=64
 23325 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=3 registers=96
matmul m=256 n=256 k=256 dtype=f16
 2306 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 2329 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 15185 per-element group_m=8 group_n=32
 6092 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=8
 2353 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 2329 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 5712 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 5046 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
matmul m=256 n=256 k=256
 5793 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=4 order=2 split_k=8
 6607 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 23607 per-element group_m=8 group_n=32
 6400 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=8
 7395 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=4
 7818 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=8
 10576 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=4
 10588 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
matmul m=16 n=4096 k=4096 trans_b=1 dtype=f16
 13138 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 14792 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 26694 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 13269 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 49505 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
 15147 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13606 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13682 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
matmul m=16 n=4096 k=4096 trans_b=1
 39599 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 44351 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
 52278 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 62394 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=4
 109745 tiled block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=3
matmul m=128 n=4096 k=1024 dtype=f16
 5430 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 8974 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 29618 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 5484 hopper block_m=64 block_n=64 cluster=1 slots=4 resident=1 share_tail=0 band=16 split_k=1
 6363 hopper block_m=64 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 9674 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 35873 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 5700 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=128 n=4096 k=1024
 29665 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 30009 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 29962 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 31535 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=6
 45303 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 34542 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=4
 67469 direct tile_m=8 tile_n=4 items=256 sharers=8 ahead=2 split_k=1
 105720 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
matmul m=4096 n=128 k=1024 dtype=f16
 5460 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 9913 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 30453 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 6065 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 10308 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 34786 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 7524 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 5958 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=4096 n=128 k=1024
 30075 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 30376 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 31176 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 33042 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=3
 45905 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 39962 tiled block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=4
 171200 direct tile_m=4 tile_n=8 items=256 sharers=8 ahead=2 split_k=1
 40140 tiled block_m=128 block_n=128 block_k=16 tile_m=16 tile_n=4 lanes_n=4 order=3 split_k=12
matmul m=128 n=4096 k=1024 trans_b=1 dtype=f16
 5409 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 8653 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 5799 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 45832 direct tile_m=8 tile_n=4 items=256 sharers=8 ahead=2 split_k=1
 9318 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 6159 hopper block_m=64 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 31816 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 37567 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
matmul m=128 n=4096 k=1024 trans_b=1
 31026 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 33733 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 31838 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=8
 34802 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=6
 46047 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 37891 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=4
 87339 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 68352 direct tile_m=8 tile_n=4 items=256 sharers=8 ahead=2 split_k=1
matmul m=16 n=4096 k=4096 dtype=bf16
 12832 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 14863 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 31899 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 13638 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13491 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 48084 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=8
 12974 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
 14447 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
matmul m=256 n=256 k=256 dtype=bf16
 2247 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 2324 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 6072 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=8
 15714 per-element group_m=8 group_n=32
 2276 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 6033 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 2380 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 5308 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
matmul m=16 n=4096 k=4096 trans_b=1 dtype=bf16
 13449 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 42315 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 14830 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13583 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 49896 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
 13606 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13839 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
 13768 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=256 n=256 k=256 dtype=f64
 3906 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 4211 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 5012 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=8
 5341 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=1 share_tail=1 band=2 split_k=1
 5277 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=8
 5030 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=2
 4044 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 5414 mma block_m=64 block_n=32 warp_m=32 warp_n=16 stages=6 split_k=1
conv2d height=256 width=256 filter_height=7 filter_width=7 batch=16 in_channels=3 out_channels=64 stride_height=2 stride_width=2 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3 layout=nhwc dtype=f16
 62258 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 146843 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 65524 mma block_m=128 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 87261 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 153941 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 218816 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
conv2d height=256 width=256 filter_height=7 filter_width=7 batch=16 in_channels=3 out_channels=64 stride_height=2 stride_width=2 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3
 132009 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 229678 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=4 registers=128
 705024 registers group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=7 registers=128
 146503 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 185805 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 185789 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 248423 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=128 stride_height=2 stride_width=2 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 8086 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 70489 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 10188 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 8479 hopper block_m=128 block_n=160 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 9974 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 12070 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 75572 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=128 stride_height=2 stride_width=2 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 56818 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 374613 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 1572768 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=64
 61051 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 66067 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 62233 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=2
conv2d height=1024 width=1024 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 3478 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 3513 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=256
 3782 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
 3585 registers group_rows=2 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=128
 3900 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=2 band=3 registers=64
 4070 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=64
 3513 registers group_rows=4 group_columns=16 tile_rows=4 tile_vectors=1 band=3 registers=64
 4007 tiled group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
conv2d height=4096 width=4096 filter_height=15 filter_width=15 pad_top=7 pad_left=7 pad_bottom=7 pad_right=7
 157108 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=3 registers=128
 168997 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=128
 170272 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=168
 209594 registers group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=5 registers=168
 167705 tiled group_rows=4 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=128
 200969 tiled group_rows=4 group_columns=8 tile_rows=2 tile_vectors=1 band=2 registers=96
 158679 tiled group_rows=8 group_columns=16 tile_rows=8 tile_vectors=1 band=3 registers=128
 215501 registers group_rows=8 group_columns=32 tile_rows=8 tile_vectors=1 band=5 registers=168
conv2d height=4096 width=4096
 33885 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 34236 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 34625 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=128
 34386 registers group_rows=1 group_columns=128 tile_rows=8 tile_vectors=1 band=3 registers=96
 40354 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=2 band=3 registers=64
 34986 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=64
 35193 tiled group_rows=2 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=64
 37938 registers group_rows=4 group_columns=64 tile_rows=16 tile_vectors=1 band=3 registers=256
conv2d height=4096 width=4096 filter_height=5 filter_width=5
 35708 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 41769 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=256
 37684 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=5 registers=96
 36065 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=5 registers=96
 43861 tiled group_rows=4 group_columns=8 tile_rows=2 tile_vectors=1 band=5 registers=96
 36563 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=96
 38563 registers group_rows=4 group_columns=64 tile_rows=12 tile_vectors=1 band=5 registers=96
 41828 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=2 band=5 registers=96
haar height=1024 width=1024 levels=4
 3640 fused items=32 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3850 fused items=256 item_samples=16 tile_levels=5 register_levels=2 staged=0
 9035 per-level group_height=4 group_width=64
 4147 fused items=512 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3791 fused items=256 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3822 fused items=128 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3715 fused items=128 item_samples=16 tile_levels=4 register_levels=2 staged=1
 3741 fused items=32 item_samples=16 tile_levels=4 register_levels=2 staged=0
haar width=16777216 dims=1 levels=16
 36487 fused items=512 item_samples=8 tile_levels=10 register_levels=2 staged=0
 37125 fused items=128 item_samples=16 tile_levels=9 register_levels=2 staged=0
 93942 per-level group_height=1 group_width=256
 38225 fused items=512 item_samples=16 tile_levels=10 register_levels=2 staged=0
 36852 fused items=128 item_samples=8 tile_levels=10 register_levels=2 staged=0
 36852 fused items=256 item_samples=8 tile_levels=10 register_levels=2 staged=0
 37805 fused items=32 item_samples=16 tile_levels=9 register_levels=2 staged=0
 41451 fused items=512 item_samples=32 tile_levels=12 register_levels=2 staged=1
matmul m=2048 n=2048 k=2048 trans_a=1 math=tf32
 67417 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 112565 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 91005 hopper block_m=128 block_n=256 cluster=2 slots=1 resident=1 share_tail=0 band=2 split_k=3
 70105 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 71586 hopper block_m=128 block_n=128 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 134526 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 84129 hopper block_m=128 block_n=192 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=1
 68091 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=f64
 293347 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 313294 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 324496 hopper block_m=192 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=8 split_k=1
 314350 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=1 band=16 split_k=1
 296416 hopper block_m=128 block_n=96 cluster=1 slots=1 resident=1 share_tail=1 band=2 split_k=1
 296280 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 296280 hopper block_m=128 block_n=128 cluster=2 slots=1 resident=1 share_tail=0 band=2 split_k=1
 309504 mma block_m=256 block_n=64 warp_m=32 warp_n=64 stages=4 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 trans_b=1 dtype=f16
 25060 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 419584 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 41732 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 26874 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 26036 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 49653 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 69977 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 371648 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 trans_b=1
 346475 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 358443 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 371707 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 417696 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 388416 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 632352 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 406240 tiled block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=2
