// CUTLASS GEMMs for Blackwell: tensor memory, pairs of blocks, multicast, and tiles taken by cluster launch control.
#include <cutlass/cutlass.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <cutlass/device_kernel.h>

using namespace cutlass;
using cute::Shape, cute::_1, cute::_2, cute::_64, cute::_128, cute::_256;
using Row = layout::RowMajor;
using Column = layout::ColumnMajor;

template <class Tile, class Cluster, class MainloopSchedule, class EpilogueSchedule> const void *kernel()
{
    using Epilogue = typename epilogue::collective::CollectiveBuilder<
        arch::Sm100, arch::OpClassTensorOp, Tile, Cluster, epilogue::collective::EpilogueTileAuto,
        float, float, half_t, Row, 8, half_t, Row, 8, EpilogueSchedule>::CollectiveOp;
    using Stages = gemm::collective::StageCountAutoCarveout<sizeof(typename Epilogue::SharedStorage)>;
    using Mainloop = typename gemm::collective::CollectiveBuilder<
        arch::Sm100, arch::OpClassTensorOp, half_t, Row, 8, half_t, Column, 8,
        float, Tile, Cluster, Stages, MainloopSchedule>::CollectiveOp;
    using Gemm = gemm::kernel::GemmUniversal<Shape<int, int, int, int>, Mainloop, Epilogue>;
    return reinterpret_cast<const void *>(device_kernel<Gemm>);
}

const void *kernels[] = {
    kernel<Shape<_128, _128, _64>, Shape<_1, _1, _1>, gemm::KernelTmaWarpSpecialized1SmSm100,
           epilogue::TmaWarpSpecialized1Sm>(),
    kernel<Shape<_256, _128, _64>, Shape<_2, _1, _1>, gemm::KernelTmaWarpSpecialized2SmSm100,
           epilogue::TmaWarpSpecialized2Sm>(),
};
