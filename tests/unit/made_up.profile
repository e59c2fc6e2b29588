# For tests only: nothing here was measured.
device cuda arch=90 units=132 Made-up GPU
matmul m=4096 n=2048 k=4096
 1300000 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=4 order=0 split_k=1
 1350000 tiled block_m=64 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=0 split_k=1
# A winner with a value that is not in the parameter's list takes its runner-up along.
matmul m=64 n=64 k=64 dtype=f64
 3000 tiled block_m=33 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1
 3100 tiled block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1
fft n=64
 3000 radix items=64
matmul m=64 n=64 k=64 dtype=i32
 soon tiled block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1
matmul m=64 n=64 k=64 dtype=c64
