"""Linear layers on oneDNN."""

import pytest

torch = pytest.importorskip("torch")

from otoscope.models.hf import onednn as hf_onednn  # noqa: E402


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this PyTorch has no oneDNN")
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shape", [(8,), (1, 8), (0, 8), (2, 5, 8), (2, 0, 8), (2, 3, 5, 8)])
def test_a_rerouted_layer_computes_the_same(shape, bias):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(8, 4, bias=bias))
    plain = torch.randn(shape)
    strided = torch.randn(shape[::-1]).permute(*reversed(range(len(shape))))
    with torch.inference_mode():
        expected = [model(plain), model(strided)]
        hf_onednn.reroute(model)
        torch.testing.assert_close([model(plain), model(strided)], expected)
