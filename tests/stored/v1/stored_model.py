def answer(request):
    return "Jack" if "Jack" in request.text else "Jill"


answer.revision = "1"
