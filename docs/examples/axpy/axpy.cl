kernel void axpy(int n, float a, global const float *x, global float *y) {
    int first = get_group_id(0) * GROUP * PER_ITEM + get_local_id(0);
    for (int k = 0; k < PER_ITEM; k++) {
        int i = first + k * GROUP;
        if (i < n)
            y[i] += a * x[i];
    }
}
